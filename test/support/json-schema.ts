import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';

/** Gives a function that lists what is wrong with a value, by the schema at a reference into one of the documents. */
export function checkerOf(documents) {
  const ajv = addFormats(new Ajv2020({ strict: false, allErrors: true, validateSchema: false }));
  for (const [name, { $id: _, ...document }] of Object.entries(documents)) ajv.addSchema(document, name);
  return (reference, value) =>
    ajv.validate({ $ref: reference }, value)
      ? []
      : ajv.errors.map(({ instancePath, message }) => `${instancePath} ${message}`);
}
