import os
import sys
import tempfile
import threading

with tempfile.TemporaryDirectory() as folder:
    sys.path.insert(0, folder)
    sources = {
        "slow": "import time\ntime.sleep(0.05)\nprint('run once')\nanswer = 42",
        "hen": "import time\ntime.sleep(0.05)\nimport egg",
        "egg": "import time\ntime.sleep(0.05)\nimport hen",
    }
    for name, source in sources.items():
        with open(os.path.join(folder, f"{name}.py"), "w") as file:
            file.write(source)
    answers = []
    tasks = [lambda: answers.append(__import__("slow").answer)] * 3 + [lambda: __import__("hen"), lambda: __import__("egg")]
    threads = [threading.Thread(target=task) for task in tasks]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    print(answers, "hen" in sys.modules, "egg" in sys.modules)
