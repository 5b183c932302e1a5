/** Something that the person at the terminal can put right. It is shown as its message, with no stack. */
export class Failure extends Error {
  /** @override */
  name = 'Failure';

  /** @param {string} message */
  constructor(message, exitCode = 1) {
    super(message);
    this.exitCode = exitCode;
  }
}

/**
 * Tells of progress on standard error, which leaves standard output to the command's result.
 * @param {string} message
 */
export function say(message) {
  process.stderr.write(`${message}\n`);
}
