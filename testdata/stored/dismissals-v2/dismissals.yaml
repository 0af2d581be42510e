# Written by `canvass dismiss`. Commit this file. An entry lapses when its site's code changes.
version: 2
findings:
  - id: 57ebd93d8809
    reason: 'Only operators call it.'
    kind: accepted-risk
    author: 'test <test@example.com>'
    date: 2027-01-03
    until: 2999-12-31
    path: app.py
    within: unsafe
    rule: eval
    title: 'Unescaped input reaches eval'
    quote: 'return eval(x)'
    code: 5e6dcb9190adf22b4d83f3c9866f13f4705968bda37f507d902fa7602767cabd
