const { test } = require('node:test')
const assert = require('node:assert')
const { add } = require('./add')

test('adds', () => {
  assert.equal(add(2, 3), 5)
})
