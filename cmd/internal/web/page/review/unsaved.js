// Edits of drafts that have not been saved. They outlast the screen, and the browser asks before it drops them.
import { h } from '../lib/dom.js'
import { longText, notice } from '../lib/widgets.js'
import { t } from '../lib/words.js'

const drafts = new Map()

// unsaved is a draft's edits: by a field's name, its value and the base that it was edited from.
export const unsaved = (id) => drafts.get(id) ?? drafts.set(id, new Map()).get(id)

addEventListener('beforeunload', (event) => [...drafts.values()].some((edits) => edits.size > 0) && event.preventDefault())

// leftOver hands back the edits of what is no draft any more.
export function leftOver(id) {
  const edits = [...unsaved(id)]
  drafts.delete(id)
  return edits.length > 0 && h('div', {}, notice('caution', t('This draft was started elsewhere, without your unsaved edits:')), edits.map(([name, { value }]) => longText(`${name}: ${value}`)))
}
