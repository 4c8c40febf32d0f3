extends: javascript
extensions: [ts, mts, cts]
