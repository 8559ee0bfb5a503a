// At the root so that it covers every script in the repository. The plugins are installed under ui/.
module.exports = import("./ui/lint.config.js").then((loaded) => loaded.default);
