// The parts of a draft that can be edited. Text is read as an inert listing, which hides no
// character, and becomes a text box only when asked.
import { session } from '../lib/api.js'
import { fill, h } from '../lib/dom.js'
import { action, baseName, card, empty, notice } from '../lib/widgets.js'
import { said, t } from '../lib/words.js'

const linesOf = (text) => text.replace(/\r?\n$/, '').split(/\r?\n/)
export const listing = (text) => h('div', { class: 'listing' }, linesOf(text).map((line, i) => h('div', {}, h('i', {}, i + 1), h('code', {}, line))))

// The editor shows the edits over the draft, and keeps them up to date.
export function editor({ form, file, includes = {} }, kind, edits, onEdit) {
  const readers = {}
  const saved = (name) => String(form[name] ?? '')

  function track(name, control) {
    control.value = edits.get(name)?.value ?? saved(name)
    control.oninput = () => {
      if (control.value === saved(name)) edits.delete(name)
      else edits.set(name, { value: control.value, base: saved(name) })
      onEdit()
    }
    return control
  }

  function text(name, title, none) {
    const written = form[name] ? listing(form[name]) : empty(none)
    const box = track(name, h('textarea', { name, spellcheck: 'false', rows: Math.min(Math.max(linesOf(form[name]).length + 2, 6), 32), 'aria-labelledby': `title-${name}` }))
    readers[name] = () => box.value
    const edited = edits.get(name)
    const overtaken = edited && edited.base !== saved(name) && [h('div', { class: 'inset' }, notice('caution', t('This was saved elsewhere while you edited. Saving your text replaces it:'))), written]
    const body = h('div', {}, edited ? [box, overtaken] : written)
    const edit = action(`edit-${name}`, t('Edit'), () => {
      fill(body, box)
      box.setSelectionRange(0, 0)
      box.focus()
      edit.remove()
    }, console.error)
    return card(h('span', { id: `title-${name}` }, title), !edited && edit, body)
  }

  function field(name, label, control, read) {
    Object.assign(track(name, control), { name, disabled: !session.mayAct })
    readers[name] = () => {
      if (!control.reportValidity()) throw new Error(`${label}: ${control.validationMessage}`)
      return control.value === '' ? null : read(control.value)
    }
    return h('label', {}, h('span', {}, label), control)
  }

  const usual = t('as in your settings')
  const amount = (name, label, min, step = 1, placeholder = usual) => field(name, label, h('input', { type: 'number', min, step, placeholder }), Number)
  const levels = h('select', {}, h('option', {}, usual), ['read', 'edit', 'shell'].map((value) => h('option', { value }, said(value))))
  levels.options[0].value = ''
  const element = h('div', { class: 'editor' },
    h('div', {},
      text('source', [kind === 'script' ? t('Script') : t('Source'), file && h('small', {}, baseName(file))]),
      Object.entries(includes).map(([path, content]) => card(path, null, listing(content)))),
    h('div', {},
      text('args', [t('Input'), h('small', {}, 'JSON')], t('None')),
      card(t('Permission and caps'), null, h('div', { class: 'fields' },
        field('permission', t('Permission'), levels, String),
        field('model', t('Model'), h('input', { placeholder: usual, spellcheck: 'false' }), String),
        amount('maxUsd', t('Most dollars'), 0, 'any'),
        amount('maxTokens', t('Most tokens'), 0),
        amount('outputTokens', t('Output budget'), 1, 1, t('None')),
        amount('maxAgents', t('Most agents'), 0),
        amount('jobs', t('Agents at once'), 1)))))
  return { element, values: () => Object.fromEntries([...edits.keys()].map((name) => [name, readers[name]()])) }
}
