/** The items in an order that `random`, which gives fractions as `Math.random` does, decides. */
export const shuffled = (items, random) =>
  items
    .map((item) => ({ item, place: random() }))
    .sort((a, b) => a.place - b.place)
    .map(({ item }) => item);
