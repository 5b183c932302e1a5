import { Failure, say } from './failure.js';
import { nodeIsRecent, relaunch } from './node.js';

/**
 * Runs `task` on a Node that is new enough, starting this script again on another one if need be.
 * @param {() => unknown} task
 */
export async function launch(task) {
  try {
    await (nodeIsRecent ? task() : relaunch(process.argv.slice(1)));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    say(error.message);
    process.exitCode = error.exitCode;
  }
}
