"""A notification service. It prints each call as a line of JSON, and clicks the notification whose id it reads."""

import json
import sys

from gi.repository import Gio, GLib

NAME = "org.freedesktop.Notifications"
PATH = "/org/freedesktop/Notifications"
INTERFACE = f"""<node><interface name="{NAME}">
  <method name="Notify">
    <arg type="s"/><arg type="u"/><arg type="s"/><arg type="s"/><arg type="s"/><arg type="as"/><arg type="a{{sv}}"/><arg type="i"/>
    <arg type="u" direction="out"/>
  </method>
  <method name="CloseNotification"><arg type="u"/></method>
</interface></node>"""
shown = []


def say(value):
    print(json.dumps(value), flush=True)


def on_call(_bus, _sender, _path, _interface, method, arguments, call):
    if method == "Notify":
        shown.append(arguments)
        call.return_value(GLib.Variant("(u)", (len(shown),)))
        say({"shown": len(shown), "title": arguments[3], "body": arguments[4]})
    else:
        call.return_value(None)
        say({"closed": arguments[0]})


def on_input(*_):
    bus.emit_signal(None, PATH, NAME, "ActionInvoked", GLib.Variant("(us)", (int(sys.stdin.readline()), "default")))
    return True


bus = Gio.bus_get_sync(Gio.BusType.SESSION)
bus.register_object(PATH, Gio.DBusNodeInfo.new_for_xml(INTERFACE).interfaces[0], on_call)
Gio.bus_own_name_on_connection(bus, NAME, Gio.BusNameOwnerFlags.NONE, lambda *_: say("ready"))
GLib.io_add_watch(sys.stdin, GLib.PRIORITY_DEFAULT, GLib.IO_IN, on_input)
GLib.MainLoop().run()
