import ts from 'typescript';

const { TypeFlags: Flags } = ts;

/** Turns TypeScript's types into JSON Schema. A named type becomes a component, which is referred to. */
export class Schemas {
  components = {};
  /** The classes among the components, whose validators have more to say. */
  classes = new Map();
  #names = new Map();

  constructor(checker) {
    this.checker = checker;
  }

  of(type) {
    const name = this.#nameOf(type);
    if (name === undefined) return this.#inline(type);
    if (!this.#names.has(type)) {
      if (name in this.components) throw new Error(`Two types in the API are named ${name}. Rename one.`);
      this.#names.set(type, name);
      const symbol = type.aliasSymbol ?? type.symbol;
      Object.assign((this.components[name] = this.described(symbol)), this.#inline(type));
      if (type.isClass()) this.classes.set(name, symbol.valueDeclaration.getSourceFile().fileName);
    }
    return { $ref: `#/components/schemas/${name}` };
  }

  described(symbol) {
    const description = ts.displayPartsToString(symbol.getDocumentationComment(this.checker)).replaceAll('\n', ' ');
    return description ? { description } : {};
  }

  #nameOf(type) {
    const symbol = type.aliasSymbol ?? (type.isClassOrInterface() ? type.symbol : undefined);
    const isGeneric = type.aliasTypeArguments ?? type.typeParameters;
    return symbol && !isGeneric ? symbol.name : undefined;
  }

  #inline(type) {
    const { checker } = this;
    if (type.flags & Flags.Unknown) return {};
    if (type.flags & Flags.Null) return { type: 'null' };
    if (type.flags & Flags.Boolean) return { type: 'boolean' };
    if (type.flags & Flags.String) return { type: 'string' };
    if (type.flags & Flags.Number) return { type: 'number' };
    if (type.flags & Flags.BooleanLiteral) return { type: 'boolean', enum: [checker.typeToString(type) === 'true'] };
    if (type.isLiteral()) return { type: typeof type.value, enum: [type.value] };
    if (type.isUnion()) return this.#union(type);
    if (checker.isArrayType(type)) return { type: 'array', items: this.of(checker.getTypeArguments(type)[0]) };
    if (checker.isTupleType(type)) {
      const prefixItems = checker.getTypeArguments(type).map((item) => this.of(item));
      return { type: 'array', prefixItems, minItems: prefixItems.length, maxItems: prefixItems.length };
    }
    if (type.flags & (Flags.Object | Flags.Intersection)) return this.#object(type);
    throw new Error(`The type ${checker.typeToString(type)} cannot be sent as JSON.`);
  }

  #union({ types }) {
    const members = types.filter(({ flags }) => !(flags & Flags.Undefined)).map((member) => this.of(member));
    const literals = ['string', 'number', 'boolean'].flatMap((type) => {
      // The compiler's own order changes with the order in which it meets the values.
      const values = members.flatMap((member) => (member.type === type && member.enum) || []).sort();
      if (values.length === 0) return [];
      return type === 'boolean' && values.length === 2 ? { type } : { type, enum: values };
    });
    const others = members.filter((member) => !member.enum);
    const isNull = ({ type }) => type === 'null';
    const anyOf = [...literals, ...others.filter((member) => !isNull(member)), ...others.filter(isNull)];
    return anyOf.length === 1 ? anyOf[0] : { anyOf };
  }

  #object(type) {
    const schema = { type: 'object' };
    for (const property of type.getProperties()) {
      const value = this.checker.getTypeOfSymbol(property);
      if (value.flags & (Flags.Undefined | Flags.Never)) continue;
      (schema.properties ??= {})[property.name] = { ...this.described(property), ...this.of(value) };
      const isOptional = value.isUnion() && value.types.some(({ flags }) => flags & Flags.Undefined);
      if (!isOptional && !(property.flags & ts.SymbolFlags.Optional)) (schema.required ??= []).push(property.name);
    }
    const values = type.getStringIndexType();
    return values ? { ...schema, additionalProperties: this.of(values) } : schema;
  }
}
