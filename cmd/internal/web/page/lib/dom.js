// Builds elements. Every string becomes a text node here, and is made inert on its way.

// A joiner after a letter or an emoji is doing its ordinary work.
const unsafe = /(?![\t\n]|\r\n|(?<=[^\0-\x7f\p{Cf}])[\u200c\u200d])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu

// inert spells out characters that are invisible or that reorder text, as Go would quote them.
export function inert(text) {
  return String(text).replace(unsafe, (character) => {
    const code = character.codePointAt(0)
    const [mark, digits] = code < 0x80 ? ['x', 2] : code < 0x10000 ? ['u', 4] : ['U', 8]
    return `\\${mark}${code.toString(16).padStart(digits, '0')}`
  })
}

const present = (value) => value !== false && value != null && value !== ''

// h makes an element. Children may be nested in arrays; false, null and '' are left out.
export const h = (tag, attributes, ...children) => fill(set(document.createElement(tag), attributes), children)

export const svg = (tag, attributes) => set(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes)

export function set(element, attributes = {}) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === 'style') for (const property in value) element.style.setProperty(property, value[property])
    else if (typeof value === 'function') element[name] = value
    else if (present(value)) element.setAttribute(name, value === true ? '' : inert(value))
    else element.removeAttribute(name)
  }
  return element
}

// fill replaces an element's children. One that stays is not touched, and the focus never falls to the page.
export function fill(element, ...children) {
  const nodes = children.flat(Infinity).filter(present).map((child) => (child instanceof Node ? child : new Text(inert(child))))
  const focused = element.firstChild && element.contains(document.activeElement) && document.activeElement
  if (element.firstChild) {
    const staying = new Set(nodes)
    for (const child of [...element.childNodes]) if (!staying.has(child)) child.remove()
  }
  let next = element.firstChild
  for (const node of nodes) {
    if (node === next) next = next.nextSibling
    else element.insertBefore(node, next)
  }
  if (focused && focused !== document.activeElement) refocus(element, focused)
  return element
}

// refocus passes the focus to the control with the same data-focus, or else to the place where it was.
function refocus(place, lost) {
  const key = lost.dataset.focus
  const heir = lost.isConnected ? lost : key && place.querySelector(`[data-focus="${CSS.escape(key)}"]`)
  if (heir) return heir.focus({ preventScroll: true })
  while (!place.checkVisibility()) place = place.parentElement
  if (place.tabIndex < 0) place.tabIndex = -1
  place.focus({ preventScroll: true })
}

// reusing makes a function that turns items into elements, and builds only those whose key is new.
export function reusing(keyOf, build) {
  let built = new Map()
  return (items) => {
    built = new Map(items.map((item) => [keyOf(item), built.get(keyOf(item)) ?? build(item)]))
    return [...built.values()]
  }
}
