import { mount } from "svelte";
import { useLanguage } from "./i18n/index.svelte";
import App from "./shell/App.svelte";
import { app, connect } from "./state/app.svelte";
import "./styles/base.css";
import "./styles/controls.css";

async function start() {
  if (location.pathname === "/view") return (await import("./apps/view-page")).startView();
  await connect();
  await useLanguage(app.settings.language);
  mount(App, { target: document.body });
}

// Not awaited here: the lazy parts import this module's chunk, and would wait for it to finish.
start().catch(async (error: unknown) => (await import("./shell/not-started")).showFailure(error));
