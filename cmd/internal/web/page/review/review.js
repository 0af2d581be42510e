// The review of a draft. What is started is always what is shown: the server is given the digest of
// the shown draft, and an edit made elsewhere is announced, never swapped in under the reader.
import { get, send } from '../lib/api.js'
import { fill, h, set } from '../lib/dom.js'
import { action, button, empty, notice, prose } from '../lib/widgets.js'
import { t } from '../lib/words.js'
import { editor } from './editor.js'
import { rehearsal } from './rehearsal.js'

export function review(run, signal) {
  const body = h('div')
  const outlook = h('div', { class: 'outlook' }, empty(t('Rehearsing, with no model…')))
  const problem = h('div')
  const controls = h('div', { class: 'controls' })
  const fail = (error) => fill(problem, notice('bad', prose(error.message)))
  let draft, form, leave, state, checked = run.summary.events, saving = false, rehearsed = null

  function show(loaded) {
    leave?.abort()
    leave = new AbortController()
    draft = loaded
    form = editor(draft, run.summary.kind, () => state === 'shown' && become('edited'))
    rehearse(AbortSignal.any([signal, leave.signal]))
    fill(body, outlook, form.element)
    fill(problem)
    become('shown')
  }

  // The last rehearsal stays, greyed out, until the next is there, so that the page does not jump.
  async function rehearse(signal) {
    rehearsed = null
    set(outlook, { inert: true })
    try {
      const found = await get(`${run.path}/rehearsal?digest=${draft.form.digest}`, signal)
      fill(outlook, rehearsal(found, draft, run.summary.demo, signal, untick))
      rehearsed = found
    } catch (error) {
      if (signal.aborted) return
      fill(outlook, notice('bad', prose(error.message)))
    }
    set(outlook, { inert: false })
    become(state)
  }

  function untick(without) {
    set(outlook, { inert: true })
    save({ without }).catch((error) => {
      set(outlook, { inert: false })
      fail(error)
    })
  }

  const reload = async () => show(await get(`${run.path}/draft`, signal))

  async function save(changes) {
    saving = true
    try {
      show(await send('PUT', `${run.path}/draft`, { ...draft.form, ...form.values(), ...changes }))
    } finally {
      saving = false
      update()
    }
  }

  async function start() {
    run.starting = true
    await send('POST', `${run.path}/start`, { digest: draft.form.digest, commands: rehearsed.commands }).finally(() => (run.starting = false))
    fill(controls)
  }

  // The rehearsal brings the permission, the cap and the commands, so there is no start before it.
  function become(next) {
    state = next
    const [text, ...buttons] = {
      shown: () => [t('Nothing has been spent. The run begins when you start it.'), rehearsed && action('start', t('Start run'), start, fail, 'primary')],
      edited: () => [t('Save your changes to see what they would do.'), button(t('Discard'), reload, fail, { name: 'discard' }), action('save', t('Save changes'), save, fail, 'primary')],
      stale: () => [t('This draft has been edited elsewhere.'), button(t('Review the new version'), reload, fail, { name: 'reload', class: 'primary' })],
    }[state]()
    fill(controls, h('span', {}, text), h('div', { class: 'tools' }, buttons))
  }

  async function update() {
    if (!draft || saving || checked === (checked = run.summary.events)) return
    const before = draft
    const now = await get(`${run.path}/draft`, signal).catch(() => before)
    if (draft === before && !saving && now.form.digest !== draft.form.digest) become('stale')
  }

  addEventListener('beforeunload', (event) => state === 'edited' && event.preventDefault(), { signal })
  reload().catch(fail)
  return { element: h('div', { class: 'review' }, body, h('footer', { class: 'decision' }, problem, controls)), update }
}
