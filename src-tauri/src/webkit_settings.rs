//! The variables that Berth sets for WebKitGTK. The benchmark gives them to an empty window too.

/// Each gives way to a value that the user has set.
pub const DEFAULTS: [(&str, &str); 4] = [
    // The DMA-BUF renderer paints nothing on some drivers, and costs 60 MiB or more on the rest.
    ("WEBKIT_DISABLE_DMABUF_RENDERER", "1"),
    // JavaScriptCore lets garbage grow with the machine's memory. These have it collect early and leave out
    // its largest compiler, which saves 150 MiB while scrolling and slows no frame. They limit nothing.
    ("JSC_forceRAMSize", "67108864"),
    ("JSC_forceMiniVMMode", "1"),
    ("JSC_useFTLJIT", "0"),
];
