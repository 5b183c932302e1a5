import { z } from 'zod';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** What a caller may send. */
export const inputSchemaOf = (schema: z.ZodType) => convert(schema, 'input');

/** What a caller gets. Named schemas are under `$defs`. */
export const outputSchemaOf = (schema: z.ZodType) => convert(schema, 'output');

function convert(schema: z.ZodType, io: 'input' | 'output'): JsonSchema {
  const { $schema: _dialect, ...converted } = z.toJSONSchema(schema, {
    io,
    unrepresentable: 'any',
    override({ jsonSchema }) {
      // A reply may gain fields, and a client that checks replies must not fail when it does.
      if (io === 'output' && jsonSchema.additionalProperties === false)
        delete jsonSchema.additionalProperties;
      // Generators understand a record with fixed keys only as an object with those properties.
      const { propertyNames, additionalProperties } = jsonSchema;
      if (typeof propertyNames === 'object' && propertyNames.enum && additionalProperties) {
        jsonSchema.properties = Object.fromEntries(
          propertyNames.enum.map((name) => [String(name), additionalProperties]),
        );
        delete jsonSchema.additionalProperties;
      }
      delete jsonSchema.propertyNames;
      // Many of the tools that read a schema have no Unicode properties in their patterns.
      if (jsonSchema.pattern?.includes(String.raw`\p{`)) delete jsonSchema.pattern;
      // Zod spells out formats and the range of integers, which tells a reader nothing.
      if (io === 'output' && jsonSchema.format) delete jsonSchema.pattern;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return converted;
}
