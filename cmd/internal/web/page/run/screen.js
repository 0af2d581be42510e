// One run: its heading, and then either the review of a draft or the tabs of a run that has begun.
import { pending } from '../flow/question.js'
import { follow } from '../lib/api.js'
import { fill, h } from '../lib/dom.js'
import { notice, prose } from '../lib/widgets.js'
import { told } from '../lib/words.js'
import { leftOver } from '../review/unsaved.js'
import { heading } from './heading.js'
import { tabs } from './tabs.js'

export function runScreen(signal, id) {
  // What the server has said so far. agents[n-1] is agent n; it and the array are replaced when it changes.
  const run = { path: `runs/${id}`, summary: null, agents: [], logs: [], early: true, hasScan: false, hasResult: false }
  const element = h('div')
  const top = heading(run)
  const asked = pending(run, signal)
  let route, body, leaveBody, isDraft

  async function show({ agents = [], logs = [], early = false, ...state }) {
    Object.assign(run, state, { early })
    run.logs = early ? [] : run.logs.concat(logs)
    if (agents.length > 0) run.agents = [...run.agents]
    for (const agent of agents) run.agents[agent.number - 1] = agent
    if (isDraft && run.summary.status !== 'draft' && run.summary.attempts === 0) return // on its way from draft to running, a run passes through "stopped"

    top.update()
    asked.update()
    if (isDraft !== (isDraft = run.summary.status === 'draft')) {
      leaveBody?.abort()
      leaveBody = new AbortController()
      const either = AbortSignal.any([signal, leaveBody.signal])
      body = null
      const build = isDraft ? (await import('../review/review.js')).review : tabs
      if (either.aborted) return
      body = build(run, either)
      fill(element, top.element, asked.element, !isDraft && leftOver(run.summary.id), body.element)
      body.go?.(route)
    } else body?.update()
  }

  follow(run.path, signal, show, (error) => fill(element, notice('bad', prose(told(error.message)))))
  return { element, go: (to) => ((route = to), body?.go?.(to)) }
}
