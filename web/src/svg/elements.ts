type Attributes = Record<string, string | number>;

// Children that are strings become text, so a name can never become markup.
function make(namespace: string, tag: string, attributes: Attributes, children: (Node | string)[]): Element {
  const element = document.createElementNS(namespace, tag);
  setAttributes(element, attributes);
  element.append(...children);
  return element;
}

export function setAttributes(element: Element, attributes: Attributes): void {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: (Node | string)[]
) {
  return make("http://www.w3.org/2000/svg", tag, attributes, children) as SVGElementTagNameMap[Tag];
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: (Node | string)[]
) {
  return make("http://www.w3.org/1999/xhtml", tag, attributes, children) as HTMLElementTagNameMap[Tag];
}
