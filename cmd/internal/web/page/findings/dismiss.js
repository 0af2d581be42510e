// Asks why findings may stand. What was typed is kept until it has been saved.
import { fill, h } from '../lib/dom.js'
import { notice, prose } from '../lib/widgets.js'
import { t, told } from '../lib/words.js'

const KINDS = { 'false-positive': t('False positive'), 'accepted-risk': t('Accepted risk'), 'test-code': t('Test code') }

// save(keys, decision) returns a promise of what to do once the dialog has closed.
export function dismissDialog(save) {
  const field = (label, control, note) => h('label', {}, h('b', {}, label), note && h('small', {}, note), control)
  const [title, subject, failure] = [h('h2', { id: 'dismissing' }), h('p', { class: 'quiet' }), h('div')]
  const lesson = h('textarea', { name: 'lesson', rows: 2, oninput: () => (glob.disabled = !lesson.value.trim()) })
  const glob = h('input', { name: 'glob', placeholder: 'src/**', disabled: true, spellcheck: 'false' })
  const confirm = h('button', { class: 'primary', name: 'confirm' }, t('Dismiss'))
  const form = h('form', { onsubmit, onkeydown: (event) => void (event.key === 'Enter' && (event.ctrlKey || event.metaKey) && form.requestSubmit()) },
    title, subject,
    h('div', { class: 'kinds', role: 'radiogroup', 'aria-label': t('Kind') }, Object.entries(KINDS).map(([value, label], i) => h('label', {}, h('input', { type: 'radio', name: 'kind', value, checked: i === 0 }), label))),
    field(t('Reason'), h('input', { name: 'reason', required: true, autofocus: true, autocomplete: 'off' }), t('for whoever reviews the dismissal')),
    field(t('Until'), h('input', { type: 'date', name: 'until' }), t('optional; the finding returns after that day')),
    field(t('Lesson'), lesson, t('optional; tells the verifier what makes such findings harmless')),
    field(t('Files that the lesson is for'), glob, t('optional; a glob')),
    failure,
    h('div', { class: 'tools' }, h('button', { type: 'button', name: 'cancel', onclick: () => element.close() }, t('Cancel')), confirm))
  const element = h('dialog', { class: 'dismiss', 'aria-labelledby': title.id }, form)
  let keys

  async function onsubmit(event) {
    event.preventDefault()
    if (confirm.disabled) return
    confirm.disabled = true
    try {
      const next = await save(keys, Object.fromEntries(new FormData(form)))
      element.close()
      form.reset()
      glob.disabled = true
      next()
    } catch (error) {
      fill(failure, notice('bad', prose(told(error.message))))
    }
    confirm.disabled = false
  }

  function open(chosen, about) {
    keys = chosen
    fill(title, t('Dismiss {n} finding|Dismiss {n} findings', { n: keys.length }))
    fill(subject, about && prose(about))
    fill(failure)
    element.showModal()
  }
  return { element, open }
}
