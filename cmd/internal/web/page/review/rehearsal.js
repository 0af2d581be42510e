// What a draft would do, found by running it on made-up answers; and for a repair, what it would reuse.
import { graph } from '../graph/graph.js'
import { session } from '../lib/api.js'
import { h } from '../lib/dom.js'
import { runAddress } from '../lib/route.js'
import { card, empty, notice, paged, prose, stat } from '../lib/widgets.js'
import { said, t, told } from '../lib/words.js'
import { listing } from './editor.js'

export function rehearsal(found, draft, isDemo, signal, untick) {
  return [
    found.meta.description && h('p', { class: 'lead' }, found.meta.description),
    !isDemo && granted(found),
    !isDemo && found.uses && used(found.uses),
    path(found, signal),
    draft.repairs && reuse(found.fates ?? [], draft, untick),
  ]
}

function granted({ terms, commands, meta }) {
  const rights = { read: t('Agents can only read.'), edit: t('Agents can change files.'), shell: t('Agents can change files and run any command.') }
  return [
    terms.warnings?.map((warning) => notice('caution', said(warning))),
    h('dl', { class: 'stats terms', 'data-permission': terms.permission },
      stat(t('Permission'), said(terms.permission), rights[terms.permission]),
      stat(t('Cap'), told(terms.cap), meta.budget?.minutes && t('or {n} minutes', { n: String(meta.budget.minutes) })),
      stat(t('Runs on'), terms.agent, terms.model)),
    commands && h('div', { class: 'notice caution commands' }, h('b', {}, t('Starting this run lets it run these commands on your machine:')), commands.map((command) => h('pre', {}, command))),
  ]
}

function used(texts) {
  const file = ([name, text]) => h('details', { class: 'used' }, h('summary', {}, name), text ? listing(text) : empty(t('It cannot be shown as text.')))
  return card(t('Programs and agent types'), h('span', { class: 'quiet' }, t('The run does not start if one has changed since.')), Object.entries(texts).map(file))
}

function path({ calls, outcome }, signal) {
  const choose = (chosen) => view.show(calls, 0, chosen, t('No agent is called on this path.'))
  const view = graph(choose, signal)
  choose()
  const element = card(t('One possible path'), h('span', { class: 'quiet' }, t('Rehearsed on made-up answers. Real answers may take another path.')),
    outcome.status !== 'completed' && h('div', { class: 'inset' }, notice('caution', h('b', {}, t('This path did not complete.')), ' ', prose(told(outcome.message)))),
    view.element)
  element.classList.add('rehearsal')
  return element
}

function reuse(fates, { repairs, form }, untick) {
  const without = form.without ?? []
  function row({ call, label, phase, reused, why = '' }) {
    const unticked = without.includes(call)
    function onclick(event) {
      event.preventDefault() // the tick shows what the server has saved
      untick(unticked ? without.filter((number) => number !== call) : [...without, call])
    }
    const [reason, detail] = why.split(/(?<=^it failed): /)
    return h('li', { 'data-call': call, class: reused && 'kept' },
      h('label', {}, h('input', { type: 'checkbox', checked: reused, disabled: !session.mayAct || !(reused || unticked), 'data-focus': `call-${call}`, onclick }), h('b', {}, label), phase && h('small', {}, phase)),
      h('span', {}, reused ? t('reused, at no cost') : [said(reason), detail && `: ${detail}`]),
      call > 0 && h('a', { href: runAddress(repairs, 'graph', call), title: t('See it in the earlier run') }, `#${call}`))
  }
  const count = t('{kept} of {n} results are reused', { kept: fates.filter((fate) => fate.reused).length, n: fates.length })
  return card(count, h('span', { class: 'quiet' }, t('Unticking a result also drops what builds on it.'), ' ', h('a', { href: runAddress(repairs) }, t('The earlier run stays as it is.'))), paged(h('ul', { class: 'fates' }), fates, row))
}
