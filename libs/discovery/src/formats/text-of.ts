/** Empty for anything but a string. */
export const textOf = (value: unknown): string => (typeof value === 'string' ? value.trim() : '');
