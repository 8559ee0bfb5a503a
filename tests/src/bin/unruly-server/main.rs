//! An MCP server with one vice, for tests: `unruly-server VICE [PORT]`. Its one tool is `act`.
//!
//! With a port it speaks Streamable HTTP at `/mcp`, the same with JSON bodies at `/json`, and HTTP+SSE at `/sse`.
//! It writes bytes as they are taken, so that it can go on for ever in little memory.

mod vices;

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::vices::{Out, answer, hang};

const EVENT_STREAM: &str = "200 OK\r\ncontent-type: text/event-stream";

fn main() -> io::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let vice = arguments.next().expect("the name of a vice");
    let Some(port) = arguments.next() else {
        let mut out = Out { sink: Box::new(io::stdout()), before: "", after: "\n" };
        return io::stdin()
            .lines()
            .try_for_each(|line| answer(&vice, &serde_json::from_str(&line?)?, &mut out));
    };
    let stream = Arc::new(Mutex::new(None));
    for socket in TcpListener::bind(format!("127.0.0.1:{port}"))?.incoming() {
        let (socket, vice, stream) = (socket?, vice.clone(), stream.clone());
        // It ends with an error whenever the client hangs up.
        std::thread::spawn(move || serve(socket, &vice, &stream).ok());
    }
    Ok(())
}

/// One request. `stream` is that of the latest HTTP+SSE session.
fn serve(mut socket: TcpStream, vice: &str, stream: &Mutex<Option<Out>>) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let mut reader = BufReader::new(socket.try_clone()?);
    let head: Vec<_> =
        (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let request: serde_json::Value =
        serde_json::from_reader(reader.take(length.unwrap_or(0))).unwrap_or_default();
    let route = head.first().and_then(|line| line.strip_suffix(" HTTP/1.1")).unwrap_or_default();

    let events = Out { sink: Box::new(socket.try_clone()?), before: "data: ", after: "\n\n" };
    let mut begin = |status: &str| write!(socket, "HTTP/1.1 {status}\r\nconnection: close\r\n\r\n");
    match route {
        "GET /sse" => {
            let mut stream = stream.lock();
            begin(EVENT_STREAM)?;
            stream.insert(events).sink.write_all(b"event: endpoint\ndata: /post\n\n")
        }
        _ if !route.starts_with("POST") => begin("405 Method Not Allowed"),
        // The client's replies are never taken.
        _ if request["method"].is_null() => hang(),
        _ if request["id"].is_null() => begin("202 Accepted\r\ncontent-length: 0"),
        "POST /post" => {
            begin("202 Accepted\r\ncontent-length: 0")?;
            stream.lock().as_mut().map_or(Ok(()), |out| answer(vice, &request, out))
        }
        "POST /json" => {
            begin("200 OK\r\ncontent-type: application/json")?;
            answer(vice, &request, &mut Out { before: "", after: "", ..events })
        }
        _ => {
            begin(EVENT_STREAM)?;
            answer(vice, &request, &mut { events })
        }
    }
}
