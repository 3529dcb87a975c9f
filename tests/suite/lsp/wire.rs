//! The framing of messages to and from a running `pow lsp`.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

pub struct Wire {
    server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Wire {
    pub fn to(mut command: Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::inherit());
        let mut server = command.spawn().expect("the server starts");
        let (input, output) =
            server.stdin.take().zip(server.stdout.take()).expect("both are piped");
        Self { server, input, output: BufReader::new(output) }
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.input.write_all(bytes.as_ref()).expect("the server is reading");
    }

    pub fn send(&mut self, body: impl ToString) {
        let body = body.to_string();
        self.write(format!("Content-Length: {}\r\n\r\n{body}", body.len()));
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    pub fn ask(&mut self, method: &str, params: Value) {
        self.send(json!({ "jsonrpc": "2.0", "id": 7, "method": method, "params": params }));
    }

    pub fn receive(&mut self) -> Value {
        let mut header = String::new();
        for _ in 0..2 {
            self.output.read_line(&mut header).expect("a header is text");
        }
        let length = header.trim().strip_prefix("Content-Length: ").and_then(|it| it.parse().ok());
        let mut body = vec![0; length.expect("a message starts with its length")];
        self.output.read_exact(&mut body).expect("a message is whole");
        serde_json::from_slice(&body).expect("a message is JSON")
    }

    /// Closes the server's input, and gives its exit status.
    pub fn hang_up(mut self) -> Option<i32> {
        drop(self.input);
        self.server.wait().expect("the server ends").code()
    }
}
