// The keys of the findings, and the card that lists them.
import { h } from '../lib/dom.js'
import { t } from '../lib/words.js'

const KEYS = [
  ['j k', t('Next, previous'), { j: (to) => to.move(1), k: (to) => to.move(-1) }],
  ['g G', t('First, last'), { g: (to) => to.move(-Infinity), G: (to) => to.move(Infinity) }],
  ['o', t('Read the finding'), { o: (to) => to.read() }],
  ['x', t('Select; Shift and a click select a range'), { x: (to) => to.tick() }],
  ['a', t('Select all that match'), { a: (to) => to.tickAll() }],
  ['d', t('Dismiss'), { d: (to) => to.dismiss() }],
  ['/', t('Search findings'), { '/': (to) => to.search() }],
  ['Esc', t('Back to the list'), { Escape: (to) => to.back() }],
  ['?', t('Keys'), { '?': (to) => to.help() }],
]
const effects = Object.assign({}, ...KEYS.map(([, , each]) => each))

// These keep their usual meaning, unless the list has the focus.
const IN_LIST = { ArrowDown: 'j', ArrowUp: 'k', Home: 'g', End: 'G', Enter: 'o', ' ': 'x' }

export const keyHelp = () => h('dl', { class: 'keys', id: 'keys', popover: true }, KEYS.map(([keys, effect]) => [h('dt', {}, keys.split(' ').map((key) => h('kbd', {}, key))), h('dd', {}, effect)]))

export function listen(signal, list, to) {
  document.addEventListener('keydown', (event) => {
    const { target, key } = event
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || document.querySelector('dialog[open]')) return
    if (key === 'Escape' && document.querySelector(':popover-open')) return
    if (target.matches('input:not([type="checkbox"]), select, textarea')) {
      if (key !== 'Escape' && (key !== 'Enter' || !target.matches('input'))) return
      list.focus({ preventScroll: true })
    } else {
      const effect = effects[(target === list && IN_LIST[key]) || key]
      if (!effect) return
      effect(to)
    }
    event.preventDefault()
  }, { signal })
}
