export { Deliveries } from './deliveries.js';
export { WakeWebhooks } from './wake-webhooks.js';
export { deliverySchema, webhookSchema, webhookWithSecretSchema } from './webhook.js';
export { Webhooks } from './webhooks.js';
export { WebhooksModule } from './webhooks.module.js';
