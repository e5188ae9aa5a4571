// Draws the shared views with React and the Harness's own components.
import * as primitives from '@deepseek-ai/dsh-client-ui-primitives'
import { Component, createElement as h, useSyncExternalStore } from 'react'
import { copyText, plainKit, viewOf } from '../../internal/web/page/kit.js'
/** @import { PropsWithChildren } from 'react' */
/** @import { Store } from '../../internal/web/page/store.js' */

const plain = plainKit(h)
const kit = { h, Button: primitives.Button ?? plain.Button, StateDot: primitives.StateDot ?? plain.StateDot }

/** @type {(text: string) => Promise<boolean>} */
export const copy = primitives.writeClipboard ?? copyText

export const Tooltip = primitives.Tooltip ?? ((/** @type {PropsWithChildren} */ { children }) => children)

/** @param {Store} store */
export function useView(store) {
  useSyncExternalStore(store.subscribe, store.snapshot)
  return viewOf(kit, store)
}

/** Keeps a view that throws from reaching the Harness, and tries it again when the state has changed. */
export class Contained extends Component {
  state = { failed: false }
  unsubscribe = () => {}

  static getDerivedStateFromError() {
    return { failed: true }
  }

  componentDidMount() {
    this.unsubscribe = this.props.store.subscribe(() => this.state.failed && this.setState({ failed: false }))
  }

  componentWillUnmount() {
    this.unsubscribe()
  }

  render() {
    return this.state.failed ? null : this.props.children
  }
}
