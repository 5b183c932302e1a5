import { sample } from 'openapi-sampler';
import { z } from 'zod';
import { addExamples } from './examples.js';
import { inputSchemaOf, type JsonSchema, outputSchemaOf } from './json-schema.js';

/** Turns schemas into OpenAPI's, and collects those that have a name. */
export class Components {
  readonly schemas: Record<string, JsonSchema> = {};

  /** One named schema may read differently as input, where a field with a default can be left out. */
  input(schema: z.ZodType): JsonSchema {
    return this.hoist(inputSchemaOf(schema), 'Input');
  }

  output(schema: z.ZodType, owner: string): JsonSchema {
    // Wrapped, so that a named schema becomes a reference even at the top.
    const converted = outputSchemaOf(z.object({ value: schema }));
    for (const [name, definition] of Object.entries({ ...converted.$defs, [owner]: converted }))
      addExamples(definition, name);
    return this.hoist(converted, '').properties?.value as JsonSchema;
  }

  /** A value that fits the schema, put together from the examples of its parts. */
  exampleOf(schema: JsonSchema): unknown {
    return sample(schema as object, { quiet: true }, { components: { schemas: this.schemas } });
  }

  private hoist(converted: JsonSchema, suffix: string): JsonSchema {
    const { $defs = {}, ...schema } = JSON.parse(JSON.stringify(converted), (key, value: unknown) =>
      key === '$ref' && typeof value === 'string'
        ? `${value.replace('#/$defs/', '#/components/schemas/')}${suffix}`
        : value,
    ) as JsonSchema;
    for (const [name, definition] of Object.entries($defs)) this.schemas[`${name}${suffix}`] = definition;
    return schema;
  }
}
