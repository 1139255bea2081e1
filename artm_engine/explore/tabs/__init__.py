"""The views of a model's extensions. The module `x` has `values(atlas)`, which `web/tabs/x.js` shows."""
