export { AdoptPolicyMessages } from './adopt-policy-messages.js';
export { LapseTestMessages } from './lapse-test-messages.js';
export { Sendings } from './sendings.js';
export { addresseeOf, testMessageSchema } from './test-message.js';
export { TestMessages } from './test-messages.js';
export { TestResults } from './test-results.js';
