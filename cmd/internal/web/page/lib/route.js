// The page's place is the part of its address after "#": a path, and a query.

// currentRoute also takes a token out of the address, so that it is not shown or copied by accident.
export function currentRoute() {
  const [path, search] = location.hash.slice(1).split('?')
  const query = new URLSearchParams(search)
  const token = query.get('token')
  if (token) {
    query.delete('token')
    history.replaceState(null, '', `#${path}${query.size ? `?${query}` : ''}`)
  }
  return { path, query, token }
}

// The list as it was last left, with its scope and its search.
export const list = { address: '#/' }

export function runAddress(id, tab, agent) {
  return `#/runs/${encodeURIComponent(id)}${tab ? `/${tab}` : ''}${agent ? `?agent=${agent}` : ''}`
}
