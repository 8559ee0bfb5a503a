import { expect, test } from "vitest";
import { history } from "../i18n/zh/history";
import type { Command, CommandId } from "./commands";
import { menus } from "./menus";

const commands = new Proxy({} as Record<CommandId, Command>, { get: (_, id) => ({ label: id, shortcut: "Mod+," }) });

test("macOS has its app and Edit menus in full, in the language in use", () => {
  const labels = menus("mac", commands, history).map(({ label, entries }) =>
    [label, ...entries.map((entry) => (entry.type === "separator" ? "|" : entry.label))].join(" "),
  );
  expect(labels[0]).toBe("Berth 关于 Berth | settings | 服务 | 隐藏 Berth 隐藏其他 全部显示 | 退出 Berth");
  expect(labels[2]).toBe("编辑 撤销 重做 | 剪切 拷贝 粘贴 全选");
});

test("a command brings its shortcut, and is off while it has nothing to run", () => {
  expect(menus("windows", commands, history)[0]?.entries[0]).toMatchObject({
    accelerator: "CmdOrCtrl+,",
    enabled: false,
  });
});
