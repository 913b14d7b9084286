import asyncio
import email.message
import http.server
import threading
import urllib.parse
import urllib.request


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(repr(urllib.parse.parse_qs(urllib.parse.urlsplit(self.path).query)).encode())

    def log_message(self, *details):
        pass


class Server(http.server.ThreadingHTTPServer):
    def server_bind(self):  # The usual one would look up this machine's name.
        self.socket.bind(self.server_address)


with Server(("127.0.0.1", 0), Handler) as server:
    threading.Thread(target=server.handle_request).start()
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"http://127.0.0.1:{server.socket.getsockname()[1]}/?a=1&b=%C3%A9") as response:
        print(response.status, response.read().decode())


async def shout(reader, writer):
    writer.write((await reader.readline()).upper())
    writer.close()


async def main():
    async with await asyncio.start_server(shout, "127.0.0.1", 0) as server:
        reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
        writer.write(b"hello\n")
        print(await reader.read(), await asyncio.to_thread(sum, range(5)))
        writer.close()
    child = await asyncio.create_subprocess_exec("echo", "child", stdout=asyncio.subprocess.PIPE)
    print(await child.communicate(), child.returncode)


asyncio.run(main())

letter = email.message.EmailMessage()
letter["Subject"] = "Grüße"
letter.set_content("Schön.")
print(letter.as_bytes(), email.message_from_bytes(letter.as_bytes())["Subject"])
print("Bücher.example".encode("idna"), b"xn--bcher-kva.example".decode("idna"))
