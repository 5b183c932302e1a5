import { isObject } from './json.js';
import { shorten, storable } from './text.js';

const snakeCaseNames = new Map<string, string>();

function snakeCase(name: string): string {
  let spelling = snakeCaseNames.get(name);
  if (spelling === undefined) {
    spelling = name.replaceAll(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
    snakeCaseNames.set(name, spelling);
  }
  return spelling;
}

export const pointerSegment = (key: string | number) =>
  shorten(String(key), 100).replaceAll('~', '~0').replaceAll('/', '~1');

/**
 * A place in a card and whatever stands there. Every accessor takes any value and gives an empty
 * result for one of the wrong type, which is what lets the rest read leniently without checks.
 */
export class Field {
  #path?: string;

  constructor(
    readonly value: unknown,
    readonly key: string | number = '',
    readonly parent?: Field,
  ) {}

  /** A JSON Pointer (RFC 6901), with absurdly long keys shortened. */
  get path(): string {
    if (!this.parent) return '';
    this.#path ??= `${this.parent.path}/${pointerSegment(this.key)}`;
    return this.#path;
  }

  get present(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  /** The member with a name that we know (never one from a card), or with its snake_case spelling. */
  get(name: string): Field {
    const { value } = this;
    if (!isObject(value)) return new Field(undefined, name, this);
    const key = value[name] === undefined && snakeCase(name) in value ? snakeCase(name) : name;
    return new Field(value[key], key, this);
  }

  /** The first of these members that is present, else the first. */
  first(name: string, ...others: string[]): Field {
    const field = this.get(name);
    if (field.present) return field;
    return others.map((other) => this.get(other)).find((other) => other.present) ?? field;
  }

  items(): Field[] {
    return Array.isArray(this.value) ? this.value.map((item, index) => new Field(item, index, this)) : [];
  }

  members(): Field[] {
    const { value } = this;
    // Not `Object.entries`, which is several times slower on an object with many keys.
    return isObject(value) ? Object.keys(value).map((key) => new Field(value[key], key, this)) : [];
  }

  /** The entries of a collection, whether it was written as an array or as a map. */
  children(): Field[] {
    return Array.isArray(this.value) ? this.items() : this.members();
  }

  /** The key that this stands under, fit to store. */
  name(): string {
    return storable(String(this.key)).trim();
  }

  /** A string, trimmed and fit to store; empty for anything else. */
  text(): string {
    return typeof this.value === 'string' ? storable(this.value).trim() : '';
  }

  /** As `text`, for ids and versions, which people also write as numbers. */
  label(): string {
    return typeof this.value === 'number' ? String(this.value) : this.text();
  }

  /** The strings of an array. A lone string counts as an array of one. */
  texts(): string[] {
    return (Array.isArray(this.value) ? this.items() : [this]).map((item) => item.text()).filter(Boolean);
  }
}
