// The rescue page's renderer. It changes elements in place, so that focus, scroll and open details outlast an update.

/**
 * @typedef {object} Drawn
 * @property {string} type a tag, or #text
 * @property {Record<string, any>} props
 * @property {(Drawn | null)[]} children a null holds the place of something absent
 * @property {ChildNode} [node]
 */

const svgTags = ['svg', 'path']

/**
 * Takes what React's createElement takes, as far as the views use it.
 * @param {string | ((props: any) => Drawn)} type @param {Record<string, any> | null} [props] @param {any[]} children
 * @returns {Drawn}
 */
export function h(type, props, ...children) {
  if (typeof type === 'function') return type({ ...props, children })
  return { type, props: props ?? {}, children: children.flat().map(toDrawn) }
}

/** @param {any} child @returns {Drawn | null} */
function toDrawn(child) {
  if (child == null || typeof child === 'boolean' || child === '') return null
  return typeof child === 'object' ? child : { type: '#text', props: { text: String(child) }, children: [] }
}

/**
 * Returns the function that draws a tree inside root.
 * @param {Element} root
 */
export function mount(root) {
  /** @type {Drawn[]} */
  let shown = []
  return (/** @type {Drawn} */ tree) => {
    updateChildren(root, shown, [tree])
    shown = [tree]
  }
}

/** @param {(Drawn | null)[]} children */
const byPlace = (children) => new Map(children.flatMap((child, index) => (child ? [[`${child.type} ${child.props.key ?? index}`, child]] : [])))

/** @param {Element} parent @param {(Drawn | null)[]} before @param {(Drawn | null)[]} after */
function updateChildren(parent, before, after) {
  const old = byPlace(before)
  const wanted = byPlace(after)
  for (const [place, child] of old) if (!wanted.has(place)) child.node?.remove()
  let next = parent.firstChild
  for (const [place, child] of wanted) {
    const node = update(old.get(place), child)
    if (node === next) next = node.nextSibling
    else parent.insertBefore(node, next)
  }
}

/** @param {Drawn | undefined} before @param {Drawn} after */
function update(before, after) {
  const node = (after.node = before?.node ?? create(after.type))
  if (node instanceof Element) {
    for (const name of Object.keys({ ...before?.props, ...after.props })) {
      if (name === 'checked' || before?.props[name] !== after.props[name]) setProperty(node, name, after.props[name])
    }
    updateChildren(node, before?.children ?? [], after.children)
  } else if (node.nodeValue !== after.props.text) {
    node.nodeValue = after.props.text
  }
  return node
}

/** @param {string} type */
function create(type) {
  if (type === '#text') return document.createTextNode('')
  return svgTags.includes(type) ? document.createElementNS('http://www.w3.org/2000/svg', type) : document.createElement(type)
}

/** @param {Element} element @param {string} name @param {any} value */
function setProperty(element, name, value) {
  const attribute = name === 'className' ? 'class' : name
  if (name === 'key') return
  if (name === 'checked' || name.startsWith('on')) Reflect.set(element, name.toLowerCase(), value ?? null)
  else if (value == null) element.removeAttribute(attribute)
  else element.setAttribute(attribute, String(value))
}
