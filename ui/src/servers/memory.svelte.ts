// Each running server's memory. Measuring reads the system's whole process list, so it goes on only while it is seen.

import { query } from "../backend";
import { app } from "../state/app.svelte";
import { report } from "../state/notices.svelte";

const PAUSE_MS = 3000;

/** For a component's set-up. Gives a server's memory as text, or "" if it has none. */
export function watchMemory(): (server: string) => string {
  let bytes = $state.raw<Partial<Record<string, number>>>({});
  const running = $derived(
    app.project.servers
      .filter(({ status, transport }) => status === "ok" && transport === "stdio")
      .map(({ id }) => id)
      .join(),
  );

  $effect(() => {
    if (running === "") return;
    const measure = () => {
      if (document.hidden) return;
      query("server_memory", { type: "server_memory" }).then((found) => (bytes = found), report);
    };
    measure();
    const timer = setInterval(measure, PAUSE_MS);
    return () => clearInterval(timer);
  });

  return (server) => {
    const used = running.split(",").includes(server) && bytes[server];
    return used ? `${Math.ceil(used / 2 ** 20)}\u00a0MB` : "";
  };
}
