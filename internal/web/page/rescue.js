// The rescue page: the Doctor page on its own, served by `dsh-doctor ui`.
import { h, mount } from './dom.js'
import { copyText, moveFocus, plainKit, viewOf } from './kit.js'
import { conditionOf, Store } from './store.js'
import { chooseLanguage, strings, tags } from './strings.js'
import { page } from './views/page.js'

const lang = chooseLanguage([new URLSearchParams(location.search).get('lang'), ...navigator.languages])

/** @param {object} request */
async function send(request) {
  const response = await fetch('/api', {
    method: 'POST',
    headers: { Authorization: `Bearer ${location.hash.slice(1)}`, 'Content-Type': 'application/json' },
    body: JSON.stringify(request),
  })
  return response.status === 401 ? { error: { code: 'bad-token', message: strings[lang].staleAddress } } : response.json()
}

const store = new Store({ send, copy: copyText, insideHarness: false }, lang)
const kit = plainKit(h)
const root = /** @type {HTMLElement} */ (document.querySelector('main'))
const draw = mount(root)
let focused = store.state.focus

function render() {
  const view = viewOf(kit, store)
  draw(page(view))
  document.title = `${view.t.glance[conditionOf(view.state)]} · dsh-doctor`
  if (view.state.focus !== focused) moveFocus(root, (focused = view.state.focus))
}

document.documentElement.lang = tags[lang]
store.subscribe(render)
render()
store.watch()
