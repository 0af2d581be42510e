// The top of a run's screen: what it is, where it stands, and what can be done with it.
import { download, send, session } from '../lib/api.js'
import { fill, h, inert } from '../lib/dom.js'
import { list, runAddress } from '../lib/route.js'
import { action, baseName, button, demoTag, isLive, meter, notice, prose, runBadge, runTime, stat, total } from '../lib/widgets.js'
import { brief, cost, dollars, moment, number, said, t, told } from '../lib/words.js'

const EXTENSIONS = { HTML: 'html', Markdown: 'md', JSON: 'json', SARIF: 'sarif' }
const WORKFLOWS = ['script', 'plan', 'flow']
const TOGGLES = ['pause', 'resume'] // one takes the other's place

export function heading(run) {
  const top = h('div')
  const failure = h('div')
  const stats = h('dl', { class: 'stats' })
  const fail = (error) => fill(failure, notice('bad', prose(told(error.message))))
  let drawn

  function update() {
    const s = run.summary
    if (drawn !== (drawn = JSON.stringify([s.status, s.waiting, s.attempts, s.title, s.message, s.demo, run.hasScan, run.hasResult]))) {
      document.title = inert(`${s.title}${s.demo ? ` (${t('Demo')})` : ''} · ${said(s.status)} · canvass`)
      fill(failure)
      fill(top,
        h('a', { class: 'back', href: list.address }, t('Runs')),
        h('div', { class: 'heading' },
          h('div', {},
            h('h1', {}, h('span', {}, s.title), runBadge(s), demoTag(s)),
            h('p', { class: 'about' }, [said(s.kind), baseName(s.repo), moment(s.started)].join(' · '), h('code', {}, s.id))),
          s.status !== 'draft' && h('div', { class: 'tools' }, actions(run, fail), downloads(run, fail))),
        s.demo && notice('demo', t('This is a demo. Its answers are made up, it costs nothing, and nothing enters the cache.')),
        explanation(s),
        s.status === 'blocked' && acceptance(run, fail))
    }
    fill(stats, s.status !== 'draft' && figures(s))
  }
  return { element: h('div', {}, top, failure, stats), update }
}

function explanation(s) {
  if (s.status === 'interrupted') return notice('caution', t('The run’s process ended. What it finished is kept, and a resume does the rest.'))
  if (s.status === 'paused') return notice('caution', t('Paused. Agents at work finish, and no more start.'))
  if (s.waiting && !session.mayAct) return notice('caution', h('b', {}, told(s.phase)), ' · ', prose(t('See the question in the terminal, or at the address that `canvass dashboard` prints.')))
  return s.message && s.status !== 'completed' && notice(s.status === 'failed' ? 'bad' : 'caution', prose(told(s.message)))
}

function figures(s) {
  const { calls, usage } = s
  const work = isLive(s) && s.work?.total > 0 && `${number(s.work.done)} / ${number(s.work.total)} ${said(s.work.unit)}`
  const agentCap = !s.demo && s.cap?.match(/[\d,]+ agents?/)?.[0]
  const tokens = (of) => of.inputTokens + of.outputTokens

  // A resume is granted its caps anew, so what was spent before it is not set against them.
  function against(unit, since) {
    const cap = !s.demo && s.cap?.split(' or ').filter((part) => unit.test(part)).map((part) => told(part.replace(/(?<!output) tokens$/, ''))).join(' · ')
    return cap && (s.beforeCap ? t('{spent} of {cap} since the resume', { spent: since(s.beforeCap), cap }) : t('of {cap}', { cap }))
  }
  return [
    stat(t('Agents'), [`${number(calls.done + calls.reused)} / ${number(total(calls))}`, meter(calls)], work || (calls.failed > 0 && t('{n} failed', { n: calls.failed }))),
    stat(t('Reused'), number(calls.reused)),
    stat(t('Tokens'), brief(tokens(usage)), against(/ tokens$/, (before) => brief(tokens(usage) - tokens(before)))),
    stat(t('Cost'), cost(s), against(/^\$/, (before) => dollars(usage.usd - before.usd))),
    stat(t('Time'), runTime(s)),
    stat(t('Runs on'), s.agent, [s.model, agentCap && t('Cap') + ' ' + told(agentCap)].filter(Boolean).join(' · ')),
  ]
}

function actions(run, fail) {
  const { status, kind } = run.summary
  const live = isLive(run.summary)
  const steer = (name, label, style) => action(name, label, () => send('POST', `${run.path}/${name}`), fail, style, { 'data-focus': TOGGLES.includes(name) && 'toggle' })
  const salvage = async () => (location.hash = runAddress((await send('POST', `${run.path}/salvage`)).id, 'findings'))
  const repair = async () => (location.hash = runAddress((await send('POST', `${run.path}/repair`)).id))
  return [
    status === 'running' && steer('pause', t('Pause')),
    !['running', 'completed', 'blocked'].includes(status) && steer('resume', t('Resume'), status !== 'failed' && 'primary'),
    status === 'blocked' && steer('retry', t('Retry'), 'primary'),
    status === 'interrupted' && kind === 'scan' && action('salvage', t('Show what it found'), salvage, fail),
    live && steer('stop', t('Stop'), 'danger'),
    !live && WORKFLOWS.includes(kind) && action('repair', status === 'completed' ? t('Edit and run again') : t('Edit and repair'), repair, fail, status === 'failed' && 'primary'),
  ]
}

function acceptance(run, fail) {
  const question = t('Why may the work stand as it is?')
  const reason = h('input', { name: 'reason', required: true, pattern: '.*\\S.*', placeholder: question, 'aria-label': question, autocomplete: 'off', disabled: !session.mayAct })
  const accept = action('accept', t('Accept'), () => reason.reportValidity() && send('POST', `${run.path}/accept`, { reason: reason.value }), fail, '', { type: 'submit' })
  return h('form', { class: 'acceptance', onsubmit: (event) => event.preventDefault() }, reason, accept)
}

function downloads(run, fail) {
  const { id, kind, demo } = run.summary
  const isScan = kind === 'scan'
  const formats = ['HTML', 'Markdown', (isScan || run.hasResult) && 'JSON', run.hasScan && 'SARIF'].filter(Boolean)
  const menu = h('div', { class: 'menu', id: 'downloads', popover: true }, formats.map((format) => button(format, () => save(format), fail, { name: format })))
  const opener = h('button', { type: 'button', name: 'download', class: 'opener', popovertarget: 'downloads' }, t('Download'))
  opener.onclick = () => {
    const { left, bottom, width } = opener.getBoundingClientRect()
    Object.assign(menu.style, { left: `${left + scrollX}px`, top: `${bottom + scrollY + 4}px`, minWidth: `${width}px` })
  }
  function save(format) {
    menu.hidePopover()
    return download(`${run.path}/report/${format}`, `canvass-${demo ? 'demo-' : ''}${id}.${EXTENSIONS[format]}`)
  }
  return (!isScan || run.hasScan) && [opener, menu]
}
