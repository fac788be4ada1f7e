//! A GraphQL request whose body is held back.

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use super::{Client, json};

pub struct Held {
    stream: TcpStream,
    body: String,
}

impl Client {
    /// Returns once the server has accepted the token and asks for the body.
    pub fn begin(&self, query: &str) -> Held {
        let (body, mut stream) = (json!({ "query": query }).to_string(), TcpStream::connect(self.address).unwrap());
        let own: String = self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let head = "POST /graphql HTTP/1.1\r\nHost: a\r\nConnection: close\r\nContent-Type: application/json";
        write!(stream, "{head}\r\n{own}Expect: 100-continue\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
        let mut asked = [0; 25];
        stream.read_exact(&mut asked).unwrap();
        assert_eq!(&asked, b"HTTP/1.1 100 Continue\r\n\r\n");
        Held { stream, body }
    }
}

impl Held {
    /// Sends the body, and returns the stream with the reply.
    pub fn finish(mut self) -> TcpStream {
        self.stream.write_all(self.body.as_bytes()).unwrap();
        self.stream
    }
}
