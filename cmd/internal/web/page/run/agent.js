// One agent: what it was asked, what it looked at, and what it answered.
import { dependentsOf, needsOf } from '../graph/needs.js'
import { get } from '../lib/api.js'
import { fill, h } from '../lib/dom.js'
import { runAddress } from '../lib/route.js'
import { agentTime, badge, demoTag, longText, notice, paged, prose, toolCall } from '../lib/widgets.js'
import { cost, number, phase, said, t, told } from '../lib/words.js'

export function agentPanel(run, signal, choose) {
  const head = h('header')
  const body = h('div', { class: 'body' })
  const element = h('aside', { class: 'card agent' }, head, body)
  const close = h('button', { type: 'button', class: 'close', 'aria-label': t('Close'), onclick: () => choose() }, '×')
  addEventListener('keydown', (event) => event.key === 'Escape' && element.isConnected && choose(), { signal })
  let shown, kept

  async function load(agent) {
    if (shown?.number !== agent.number) kept = keeper()
    shown = agent
    fill(head, h('div', {}, h('h2', {}, agent.label), h('p', {}, badge(agent.status), demoTag(run.summary), [`#${agent.number}`, phase(agent.phase)].filter(Boolean).join(' · '))), close)
    const detail = await get(`${run.path}/agents/${agent.number}`, signal).catch((error) => error)
    if (shown !== agent) return
    fill(body, detail instanceof Error ? notice('bad', prose(detail.message)) : parts(run, agent, detail, choose, kept))
    if (body.dataset.shows !== (body.dataset.shows = String(agent.number))) body.scrollTop = 0
  }

  function show(agent) {
    if (agent !== shown) load(agent)
    return element
  }
  return { show }
}

// keeper builds a part once, so that it keeps its scroll while the agent works.
function keeper() {
  const built = new Map()
  return (key, build) => built.get(key) ?? built.set(key, build()).get(key)
}

const part = (name, title, ...content) => h('section', { 'data-part': name }, h('h3', {}, title), content)

function evidence(text) {
  const [tool, given] = toolCall(text)
  return h('li', {}, h('b', {}, tool), given.map(([name, value]) => [' ', h('span', {}, h('small', {}, `${name}=`), value)]))
}

function parts(run, agent, { call, system, prompt, answer, damage }, choose, kept) {
  const facts = [
    [t('Time'), agentTime(agent)],
    [t('Tokens'), call.usage && t('{input} in, {output} out', { input: call.usage.inputTokens, output: call.usage.outputTokens })],
    [t('Cost'), call.usage && cost(call)],
    [t('Model'), call.model],
    [t('Permission'), call.permission && said(call.permission)],
    [t('Attempt'), call.attempt > 1 && number(call.attempt)],
  ].filter(([, value]) => value)
  const chip = (n) => h('button', { type: 'button', 'data-status': run.agents[n - 1].status, onclick: () => choose(n) }, h('i', { class: 'dot' }), h('span', {}, run.agents[n - 1].label))
  const chips = (name, title, numbers) => numbers.length > 0 && part(name, title, paged(h('div', { class: 'chips' }), numbers, chip, 12))
  const tools = call.tools ?? []
  const seen = kept('tools', () => h('ol', { class: 'evidence', tabindex: 0 }))
  seen.append(...tools.slice(seen.children.length).map(evidence))
  return [
    damage && notice('bad', t('A text below is not as it was written.'), ' ', damage),
    call.error && notice(call.status === 'failed' ? 'bad' : 'caution', h('b', {}, said(call.failure)), h('br'), prose(told(call.error))),
    call.wrote && notice('caution', t('This agent may have changed the work tree.')),
    call.fromRun && notice('reused', t('Reused at no cost. First produced by'), ' ', h('a', { href: runAddress(call.fromRun, 'graph', call.fromCall) }, call.fromRun, call.fromCall && ` #${call.fromCall}`)),
    facts.length > 0 && h('dl', { class: 'facts' }, facts.map(([label, value]) => h('div', {}, h('dt', {}, label), h('dd', {}, value)))),
    answer && kept(`output ${call.failure} ${call.answer.sha256}`, () => part('output', call.failure ? t('Last answer offered') : t('Output'), longText(answer))),
    call.started && kept(`evidence ${tools.length > 0}`, () => part('evidence', t('Evidence'), tools.length ? seen : h('p', { class: 'quiet' }, t('No tool call was seen.')))),
    prompt && kept('input', () => part('input', t('Input'), longText(prompt), system && h('details', {}, h('summary', {}, t('System prompt')), longText(system)))),
    chips('needs', t('Builds on'), needsOf(run.agents, agent)),
    chips('dependents', t('Needed by'), dependentsOf(run.agents, agent)),
  ]
}
