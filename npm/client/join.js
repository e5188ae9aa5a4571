// Connects the store to the Harness's services, and the surfaces to its slots. Any of them may be absent.
import { createElement as h } from 'react'
import pageStyles from '../../internal/web/page/doctor.css'
import { Store } from '../../internal/web/page/store.js'
import { chooseLanguage, strings } from '../../internal/web/page/strings.js'
import { Banner } from './banner.js'
import { guarded } from './guard.js'
import { Contained, copy } from './kit.js'
import pluginStyles from './plugin.css'
import { DoctorPage, Overlay, SidebarAction } from './surfaces.js'

/** @param {any} ctx the plugin's Cordis context */
export function join(ctx) {
  const send = async (/** @type {object} */ request) => {
    const result = await ctx.get('connection').rpc.call('/dsh-doctor', 'call', request)
    return result.ok ? result.value : {}
  }
  const store = new Store({ send, copy, insideHarness: true }, chooseLanguage(navigator.languages))

  ctx.effect(() => {
    const style = document.head.appendChild(document.createElement('style'))
    style.textContent = pageStyles + pluginStyles
    return () => style.remove()
  })
  ctx.inject(['connection'], guarded((scope) => void scope.effect(() => store.watch())))
  ctx.inject(['locale'], guarded((scope) => {
    const follow = guarded(() => store.setLanguage(chooseLanguage([scope.locale.getSnapshot().active])))
    scope.on('locale/change', () => void follow())
    follow()
  }))
  ctx.inject(['slots'], (/** @type {any} */ { slots }) => {
    const fill = guarded((name, Surface, options) => slots.inject(name, guarded(() => slots.register(
      { name, id: 'dsh-doctor', order: 90, ...options },
      (/** @type {object} */ props) => h(Contained, { store }, h(Surface, { ...props, store }))))))
    fill('sidebar.footer.action', SidebarAction)
    fill('conversation.input.dock', Banner)
    fill('settings.section', DoctorPage, { label: () => strings[store.state.lang].doctor })
    fill('shell.overlay', Overlay)
  })
}
