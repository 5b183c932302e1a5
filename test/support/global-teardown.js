export default function tearDown() {
  return globalThis.stopDatabases();
}
