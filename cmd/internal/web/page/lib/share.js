// Copies the address of what is on the screen, with the token that can only read.
import { session } from './api.js'
import { fill, h } from './dom.js'
import { t } from './words.js'

export function shareButton() {
  const label = t('Copy view-only link')
  const element = h('button', { type: 'button', name: 'share', 'aria-live': 'polite', onclick }, label)

  async function onclick() {
    const place = location.hash || '#/'
    const address = `${location.origin}/${place}${place.includes('?') ? '&' : '?'}token=${session.viewToken}`
    try {
      await navigator.clipboard.writeText(address)
      fill(element, t('Copied'))
      setTimeout(() => fill(element, label), 2000)
    } catch {
      prompt(label, address) // the browser keeps the page from the clipboard
    }
  }
  return element
}
