"""An OpenAI-compatible embeddings endpoint with a real small model behind it, and faults on demand."""

import functools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy
import onnxruntime
from huggingface_hub import hf_hub_download
from servers.server import TOOLS
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"


@functools.cache
def model():
    def fetch(name):
        return hf_hub_download(MODEL, name, cache_dir=TOOLS / "models")

    tokenizer = Tokenizer.from_file(fetch("tokenizer.json")).compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return tokenizer, onnxruntime.InferenceSession(fetch("onnx/model.onnx"), options)


def embed(text):
    tokenizer, session = model()
    ids = numpy.array([tokenizer.encode(text, padding=None).ids])
    inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": 0 * ids}
    return session.run(None, inputs)[0][0].mean(axis=0).tolist()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        assert (self.path, request["model"]) == ("/v1/embeddings", MODEL)
        self.server.texts += request["input"]
        self.server.authorization = self.headers["Authorization"]
        if self.server.fault == "silence":
            self.server.closing.wait()
            return
        refusal = (400, "Too long.") if "UNEMBEDDABLE" in str(request["input"]) else None
        status, body = self.server.fault or refusal or (200, self.answer(request["input"]))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())

    def answer(self, texts):
        data = [{"index": index, "embedding": embed(text)} for index, text in enumerate(texts)]
        return json.dumps({"data": data[::-1]})

    def log_message(self, *_):
        pass


class EmbeddingsServer(ThreadingHTTPServer):
    def __init__(self):
        model()
        super().__init__(("127.0.0.1", 0), Handler)
        self.texts, self.fault, self.closing = [], None, threading.Event()
        url = f"http://127.0.0.1:{self.server_port}/v1"
        self.env = {"MCP_EMBEDDINGS_URL": url, "MCP_EMBEDDINGS_MODEL": MODEL}
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()
