# What the verifier is told about findings of a rule in some files. Commit this file.
version: 1
lessons:
  - text: 'Only operators run these.'
    rule: eval
    glob: '*.py'
    until: 2999-12-31
    author: 'test <test@example.com>'
    date: 2027-01-03
