// Small parts that the list and a finding's panel share.
import { h } from '../lib/dom.js'
import { said } from '../lib/words.js'

export const SEVERITIES = ['critical', 'high', 'medium', 'low']

export const severity = (name) => h('span', { class: 'severity' }, said(name))

export const marks = (all) => all?.map(({ text, tone }) => h('span', { class: `tag ${tone}` }, said(text)))
