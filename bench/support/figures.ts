const number = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

export const heading = (text) => console.log(`\n${text}`);

/** Prints a figure, and its target if it has one. A missed target makes the benchmark exit with status 1. */
export function figure(label, value, { unit = '', atLeast, atMost } = {}) {
  const show = (amount) => `${number.format(amount)}${/^\w/.test(unit) ? ' ' : ''}${unit}`;
  const line = `  ${label.padEnd(52)} ${show(value).padStart(14)}`;
  if (atLeast === undefined && atMost === undefined) return console.log(line);

  const isMet = value >= (atLeast ?? -Infinity) && value <= (atMost ?? Infinity);
  const target = atLeast === undefined ? `at most ${show(atMost)}` : `at least ${show(atLeast)}`;
  console.log(`${line}   target ${target}: ${isMet ? 'met' : 'MISSED'}`);
  if (!isMet) process.exitCode = 1;
}
