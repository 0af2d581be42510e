// How much of the repository a scan looked at, and what it left out.
import { get } from '../lib/api.js'
import { h } from '../lib/dom.js'
import { card, loading, paged, stat } from '../lib/widgets.js'
import { number, size, t, told } from '../lib/words.js'

export function open(run, signal) {
  return { element: loading(get(`${run.path}/scan`, signal), coverage) }
}

function coverage({ coverage: c, map }) {
  const figures = [[t('Files'), c.files], [t('Sites'), c.sites], [t('Reviewed'), c.reviewed], [t('Cached'), c.cached], [t('Out of scope'), c.outOfScope], [t('Not reviewed'), c.unreviewed?.length ?? 0]]
  const key = [['outside', t('Source, by size')], ['inside', t('Inside sites')], ['gap', t('Some sites not reviewed')], ['found', t('Findings')]]
  return [
    h('dl', { class: 'stats plain' }, figures.map(([label, n]) => stat(label, number(n)))),
    c.source?.bytes > 0 && source(c.source),
    map && card(t('Map'), h('span', { class: 'quiet' }, t('Only code inside a site is reviewed.')),
      h('div', { class: 'map' }, map.map(tile)),
      h('ul', { class: 'legend' }, key.map(([name, label]) => h('li', {}, h('i', { class: `swatch ${name}` }), label)))),
    h('div', { class: 'pair' }, shares(t('Language'), c.languages), shares(t('Folder'), c.folders)),
    gaps(t('Not reviewed'), c.unreviewed),
    gaps(t('Not fully skimmed'), c.unrated),
    gaps(t('Waived'), c.waived),
    gaps(t('Skipped files'), c.skipped),
  ]
}

function source({ reviewed, skimmed, unread, skim, security }) {
  const warning = skim === 'off' && unread > 0 && (security
    ? t('No skim ran. In real projects, about half of the known vulnerabilities lie outside the sites. Give --skim on to read the rest.')
    : t('No skim ran. Give --skim on to read the rest.'))
  const figures = [[t('Reviewed'), reviewed], [t('Skimmed'), skimmed], [t('Unread'), unread]]
  return card(t('Source, by size'), h('span', { class: 'quiet' }, warning), h('dl', { class: 'stats plain' }, figures.map(([label, n]) => stat(label, size(n)))))
}

const inside = (share) => Math.min((100 * share.siteBytes) / Math.max(share.bytes, 1), 100)

// percent rounds down, so that 100% means all; and 0% means none.
const percent = (share) => (share.siteBytes > 0 && inside(share) < 1 ? '<1%' : `${Math.floor(inside(share))}%`)

function tile(folder) {
  const { name, x, y, width, height, findings, unreviewed } = folder
  const amount = t('{percent} of {size}', { percent: percent(folder), size: size(folder.bytes) })
  const style = { left: `${x}%`, top: `${y}%`, width: `${width}%`, height: `${height}%`, '--inside': `${inside(folder)}%` }
  return h('div', { class: unreviewed ? 'tile gap' : 'tile', title: `${name} · ${amount}`, style }, h('div', {}, h('b', {}, name), h('span', {}, amount), findings > 0 && h('i', {}, number(findings))))
}

function shares(title, all) {
  const row = (share) => h('tr', {},
    h('th', {}, share.name, share.noRule && h('em', {}, t('no rule')), share.unreviewed > 0 && h('em', {}, t('{n} not reviewed', { n: share.unreviewed }))),
    h('td', {}, h('div', { class: 'share', style: { '--inside': `${inside(share)}%` } })),
    [percent(share), number(share.files), number(share.sites), share.findings ? number(share.findings) : '–'].map((cell) => h('td', {}, cell)))
  const head = h('tr', { class: 'head' }, h('th', {}, title), h('td', { colspan: 2 }, t('Inside sites')), [t('Files'), t('Sites'), t('Findings')].map((column) => h('td', {}, column)))
  return all?.length > 0 && h('section', { class: 'card' }, paged(h('table', { class: 'shares' }, head), all, row, 20))
}

function gaps(title, places) {
  const line = (place) => h('li', {}, place.line ? `${place.path}:${place.line}` : place.path)
  const reason = ([why, all]) => h('details', { class: 'gaps' }, h('summary', {}, h('b', {}, number(all.length)), told(why)), paged(h('ul'), all, line))
  return places?.length > 0 && card(title, null, paged(h('div'), [...Map.groupBy(places, (place) => place.reason)], reason, 20))
}
