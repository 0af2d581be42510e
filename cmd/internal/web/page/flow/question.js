// A flow's open question, as a widget of its type.
import { follow, send, session } from '../lib/api.js'
import { fill, h } from '../lib/dom.js'
import { button, card, deliberate, isLive, notice, prose } from '../lib/widgets.js'
import { said, t, told } from '../lib/words.js'

// The kinds of question that canvass words itself.
const OWN_WORDS = ['outcome', 'again']

// What the server shows in place of a secret.
const SECRET = '(secret)'

// pending is the place for a run's questions. It stays empty unless the run is a live flow.
export function pending(run, signal) {
  const element = h('div')
  let stream
  function update() {
    const asks = run.summary.kind === 'flow' && isLive(run.summary) && session.mayAct
    if (asks === Boolean(stream)) return
    stream?.abort()
    stream = asks ? new AbortController() : null
    fill(element)
    if (asks) follow(`${run.path}/question`, AbortSignal.any([signal, stream.signal]), show, (error) => fill(element, notice('bad', prose(told(error.message)))))
  }
  let shown
  function show(q) {
    if (element.firstChild && shown === (q && `${q.id} ${q.turn}`)) return // what was typed stays
    shown = q && `${q.id} ${q.turn}`
    fill(element, q && question(run.path, q))
    element.querySelector('.reply input')?.focus({ preventScroll: true })
  }
  return { element, update }
}

function question(path, q) {
  const failure = h('div')
  const fail = (error) => fill(failure, notice('bad', prose(told(error.message))))
  const answer = (words) => send('POST', `${path}/answer`, { question: q.id, words })
  const correctable = ['confirmation', 'approval'].includes(q.kind) && q.answers
  return card(q.kind === 'approval' ? t('Waits for {role}', { role: q.role }) : t('Waits for you'), null,
    h('div', { class: 'question', 'data-kind': q.kind },
      q.said && h('p', { class: 'quiet' }, q.said.join('\n')),
      q.problem && notice('caution', said(q.problem)),
      h('h3', {}, prose(OWN_WORDS.includes(q.kind) ? told(q.text) : q.text)),
      actions(q),
      widget(q, answer, fail),
      correctable && h('details', {}, h('summary', {}, t('Correct an answer')), correction(q.answers, answer, fail)),
      failure))
}

// actions shows each tool with its exact inputs.
export const actions = (q) => (q.actions ?? []).map((action) =>
  h('div', { class: 'call' },
    h('p', {}, q.kind === 'outcome' ? t('Cut short:') : t('A yes runs'), ' ', h('b', {}, action.tool)),
    h('code', { class: 'quiet' }, action.command),
    h('dl', {}, (action.inputs ?? []).map(({ name, value }) => [h('dt', {}, name), h('dd', {}, h('code', {}, value === SECRET ? said(value) : value))]))))

export function yesOrNo(answer, fail, yesLabel = t('Yes'), noLabel = t('No')) {
  const yes = deliberate(button(yesLabel, () => answer('yes'), fail, { name: 'yes', class: 'primary' }))
  return h('div', { class: 'tools' }, yes, button(noLabel, () => answer('no'), fail, { name: 'no', class: 'danger' }))
}

function form(style, fields, words, answer, fail, ...more) {
  const onsubmit = (event) => {
    event.preventDefault()
    answer(words()).catch(fail)
  }
  return h('form', { class: style, onsubmit }, fields, h('div', { class: 'tools' }, h('button', { name: 'send', class: 'primary' }, t('Send')), more))
}

function widget(q, answer, fail) {
  if (q.kind === 'approval') return h('a', { href: '#/approvals' }, t('This is answered on the approvals page.'))
  if (q.kind === 'confirmation' || q.kind === 'yesno') return yesOrNo(answer, fail)
  if (q.choices) {
    const boxes = q.choices.map(() => h('input', { type: q.kind === 'list' ? 'checkbox' : 'radio', name: 'choice' }))
    const rows = q.choices.map(({ value, title }, i) => h('label', {}, boxes[i], h('span', {}, value), title && h('small', {}, OWN_WORDS.includes(q.kind) ? said(title) : title)))
    // Only a choice's number can stand for one that holds a comma.
    const words = () => q.choices.flatMap(({ value }, i) => (boxes[i].checked ? [value.includes(',') ? i + 1 : value] : [])).join(', ')
    return form('options', h('div', {}, rows), words, answer, fail)
  }
  const type = { number: 'number', secret: 'password' }[q.kind] ?? 'text'
  const field = h('input', { type, step: type === 'number' && 'any', required: true, autocomplete: 'off', 'aria-label': q.text })
  return form('reply', field, () => field.value, answer, fail, q.kind === 'chat' && button(t('Go on'), () => answer('done'), fail, { name: 'done' }))
}

function correction(answers, answer, fail) {
  const name = h('select', { 'aria-label': t('Correct an answer') }, answers.map((given) => h('option', {}, given.name)))
  const secret = () => answers[name.selectedIndex].value === SECRET
  const value = h('input', { type: 'text', autocomplete: 'off', 'aria-label': t('New value') })
  name.onchange = () => Object.assign(value, { value: secret() ? '' : answers[name.selectedIndex].value, hidden: secret() })
  name.onchange()
  return form('correction', [name, value], () => `${name.value}=${value.value}`, answer, fail)
}
