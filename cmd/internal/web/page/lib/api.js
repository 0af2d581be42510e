// Requests to the dashboard's server. A refusal is thrown as an Error with the server's words.

export const session = { mayAct: false, repo: '', viewToken: '' }

// link.onChange is told whether the server answers.
export const link = { onChange() {} }

class Refusal extends Error {}

async function request(method, path, { body, signal } = {}) {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem('token')}` }
  const response = await fetch(`api/${path}`, { method, headers, signal, body: body && JSON.stringify(body) })
  if (!response.ok) throw new Refusal((await response.text()).trim())
  return response
}

export const get = async (path, signal) => (await request('GET', path, { signal })).json()
export const send = async (method, path, body) => (await request(method, path, { body })).json()

// download goes through a blob, because a browser notes a file's address beside the file.
export async function download(path, name) {
  const href = URL.createObjectURL(await (await request('GET', path)).blob())
  Object.assign(document.createElement('a'), { href, download: name }).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}

// follow passes on each value of a stream until the signal ends it or the server refuses. A stream
// that breaks is opened again. A hidden tab holds none, as a browser allows few connections to a host.
export async function follow(path, signal, onValue, onRefusal) {
  while (!signal.aborted) {
    const turn = new AbortController()
    const either = AbortSignal.any([signal, turn.signal])
    document.addEventListener('visibilitychange', () => turn.abort(), { signal: either })
    try {
      if (document.hidden) await ended(either)
      const response = await request('GET', path, { signal: either })
      link.onChange(true)
      for await (const value of values(response)) queueMicrotask(() => onValue(value)) // its faults are not the link's
    } catch (error) {
      if (error instanceof Refusal) return onRefusal(error)
      if (!either.aborted) link.onChange(false)
    }
    await ended(AbortSignal.any([either, AbortSignal.timeout(1500)]))
    turn.abort()
  }
}

const ended = (signal) => signal.aborted || new Promise((resolve) => signal.addEventListener('abort', resolve))

async function* values(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader()
  for (let rest = '', chunk; !(chunk = await reader.read()).done; ) {
    const lines = chunk.value.split('\n')
    lines[0] = rest + lines[0]
    rest = lines.pop()
    for (const line of lines) yield JSON.parse(line)
  }
}
