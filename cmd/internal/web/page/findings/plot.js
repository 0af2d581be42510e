// The open findings of each day, stacked by severity, and what changed.
import { fill, h, set, svg } from '../lib/dom.js'
import { number, said, t } from '../lib/words.js'
import { SEVERITIES } from './parts.js'

const MOST_DAYS = 365
const LEAST_DAYS = 14 // a short history keeps its bars narrow
const CHANGES = ['new', 'reopened', 'fixed', 'dismissed']

export function plot() {
  const figures = h('dl')
  const chart = svg('svg', { preserveAspectRatio: 'none', role: 'img', 'aria-label': t('Open findings by day') })
  const [scale, dates] = [h('small', { class: 'scale' }), h('small', { class: 'dates' })]
  const element = h('section', { class: 'card plot', hidden: true }, figures, h('div', {}, scale, chart, dates))

  // Without a day under the pointer, the changes are those of all the days shown.
  function tell(days, when) {
    const figure = (label, n) => h('div', {}, h('dt', {}, label), h('dd', {}, number(n)))
    fill(figures, figure(t('Open on {date}', { date: days.at(-1)?.date ?? '–' }), days.at(-1)?.open ?? 0), h('small', {}, when),
      CHANGES.map((change) => figure(said(change), days.reduce((sum, day) => sum + day[change], 0))))
  }

  function show(all) {
    const days = all.slice(-MOST_DAYS)
    const [slots, most] = [Math.max(days.length, LEAST_DAYS), Math.max(1, ...days.map((day) => day.open))]
    const sum = () => tell(days, t('In {n} day|In {n} days', { n: days.length }))
    const below = days.map(() => 0)
    const gap = slots > 90 ? 0 : 0.08
    const layer = (severity) => svg('path', { 'data-severity': severity, d: days.map((day, i) => {
      const n = day.bySeverity[severity] ?? 0
      return `M${i + gap} ${most - (below[i] += n)}h${1 - 2 * gap}v${n}H${i + gap}z`
    }).join('') })
    const pointer = svg('rect', { width: 0, height: most })
    function onpointermove(event) {
      const { left, width } = chart.getBoundingClientRect()
      const i = Math.floor(((event.clientX - left) / width) * slots)
      set(pointer, { x: i, width: days[i] ? 1 : 0 })
      days[i] ? tell([days[i]], t('On that day')) : sum()
    }
    function onpointerleave({ pointerType }) {
      if (pointerType === 'touch') return // a finger leaves as soon as it has chosen
      set(pointer, { width: 0 })
      sum()
    }
    fill(set(chart, { viewBox: `0 0 ${slots} ${most}`, onpointermove, onpointerdown: onpointermove, onpointerleave }), SEVERITIES.map(layer), pointer)
    fill(scale, number(most))
    fill(set(dates, { style: { width: `${(100 * days.length) / slots}%` } }), h('span', {}, days[0]?.date), days.length > 1 && h('span', {}, days.at(-1).date))
    sum()
  }
  return { element, show }
}
