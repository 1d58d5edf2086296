/** A method, property, signal or constant. */
export interface ApiMember {
  name: string;
  /** One for each overload. */
  signatures: string[];
  /** Markdown. It is empty if the source has no doc comment. */
  description: string;
}

/** A TypeScript declaration that an entry point exports, or that the signature of an export refers to. */
export interface ApiDeclaration extends ApiMember {
  /** The module specifiers that export it. Empty for a type that is only referred to. */
  entryPoints: string[];
  /** Relative to the checkout, with forward slashes. */
  sourcePath: string;
  members: ApiMember[];
}

/** A GDScript class of the add-on. */
export interface GdScriptClass {
  name: string;
  baseClass: string;
  sourcePath: string;
  /** Markdown. The first paragraph is the summary. */
  description: string;
  /** Members by heading, such as "Signals" or "Methods". */
  sections: Map<string, ApiMember[]>;
}
