// The review of a draft. What is started is always what is shown: the server is given the digest and
// the terms of the shown draft, and an edit made elsewhere is announced, never swapped in under the reader.
import { get, send } from '../lib/api.js'
import { fill, h, set } from '../lib/dom.js'
import { list } from '../lib/route.js'
import { action, button, deliberate, empty, notice, prose } from '../lib/widgets.js'
import { t, told } from '../lib/words.js'
import { editor } from './editor.js'
import { rehearsal } from './rehearsal.js'
import { unsaved } from './unsaved.js'

export function review(run, signal) {
  const body = h('div')
  const outlook = h('div', { class: 'outlook' }, empty(t('Rehearsing, with no model…')))
  const problem = h('div')
  const controls = h('div', { class: 'controls' })
  const fail = (error) => fill(problem, notice('bad', prose(told(error.message))))
  const edits = unsaved(run.summary.id)
  let draft, form, leave, state, checked = run.summary.events, saving = false, rehearsed = null

  const usual = () => (edits.size > 0 ? 'edited' : 'shown')

  function show(loaded) {
    draft = loaded
    form = editor(draft, run.summary.kind, edits, () => state !== 'stale' && state !== usual() && become(usual()))
    rehearse()
    fill(body, outlook, form.element)
    fill(problem)
    become(usual())
  }

  // The last rehearsal stays, greyed out, until the next is there, so that the page does not jump.
  async function rehearse() {
    leave?.abort()
    leave = new AbortController()
    const either = AbortSignal.any([signal, leave.signal])
    rehearsed = null
    set(outlook, { 'aria-busy': 'true' })
    try {
      rehearsed = await get(`${run.path}/rehearsal?digest=${draft.form.digest}`, either)
      fill(outlook, rehearsal(rehearsed, draft, run.summary.demo, either, untick))
    } catch (error) {
      if (either.aborted) return
      fill(outlook, notice('bad', prose(told(error.message))))
    }
    set(outlook, { 'aria-busy': false })
    if (state === 'shown') become(state)
  }

  const untick = (without) => rehearsed && !saving && save({ without }).catch(fail)
  const reload = async () => show(await get(`${run.path}/draft`, signal))
  const discard = () => (edits.clear(), reload())

  async function save(changes) {
    const sent = [...edits]
    saving = true
    try {
      const stored = await send('PUT', `${run.path}/draft`, { ...draft.form, ...form.values(), ...changes })
      for (const [name, edit] of sent) if (edits.get(name) === edit) edits.delete(name) // what was typed meanwhile stays
      show(stored)
    } finally {
      saving = false
      update()
    }
  }

  async function start() {
    try {
      await send('POST', `${run.path}/start`, { digest: draft.form.digest, terms: rehearsed.terms, commands: rehearsed.commands })
      fill(controls)
    } catch (error) {
      rehearse() // its terms may have changed
      become(state)
      throw error
    }
  }

  async function remove() {
    await send('DELETE', `${run.path}/draft`)
    edits.clear()
    location.replace(list.address)
  }

  // The rehearsal brings the permission, the cap and the commands, so there is no start before it.
  // The button holds its place meanwhile, or Delete would move from under the pointer.
  function become(next) {
    state = next
    const [text, ...buttons] = {
      shown: () => [
        t('Nothing has been spent. The run begins when you start it.'),
        action('delete', t('Delete draft'), () => become('deleting'), fail, 'danger', { 'data-focus': 'delete' }),
        deliberate(action('start', t('Start run'), start, fail, 'primary', rehearsed ? {} : { disabled: true })),
      ],
      edited: () => [
        t('Save your changes to see what they would do.'),
        button(t('Discard'), discard, fail, { name: 'discard' }),
        action('save', t('Save changes'), save, fail, 'primary'),
      ],
      stale: () => [
        [t('This draft has been edited elsewhere.'), edits.size > 0 && [' ', t('Your unsaved edits are kept.')]],
        button(t('Review the new version'), reload, fail, { name: 'reload', class: 'primary' }),
      ],
      deleting: () => [
        t('Delete this draft for good?'),
        deliberate(action('delete-it', t('Delete it'), remove, fail, 'danger')),
        button(t('Keep it'), () => become(usual()), fail, { name: 'keep-it', 'data-focus': 'delete' }),
      ],
    }[state]()
    fill(controls, h('span', {}, text), h('div', { class: 'tools' }, buttons))
  }

  async function update() {
    if (!draft || saving || checked === (checked = run.summary.events)) return
    const before = draft
    const now = await get(`${run.path}/draft`, signal).catch(() => before)
    if (draft === before && !saving && now.form.digest !== draft.form.digest) become('stale')
  }

  reload().catch(fail)
  return { element: h('div', { class: 'review' }, body, h('footer', { class: 'decision' }, problem, controls)), update }
}
