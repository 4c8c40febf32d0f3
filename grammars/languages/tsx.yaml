extends: javascript
extensions: [tsx]
