# `make demo HISTORY=history.csv TODAY=today.csv TARGET=gas BY=month` runs the demo on your files.
DATA ?= ../shared/data
VENV := $(CURDIR)/.venv
JOBS ?= $(shell nproc)
# The presets that use Clang take the standard library from this GCC.
export GCC_FOLDER = $(dir $(shell g++ -print-libgcc-file-name))

.PHONY: build demo extension stub python test stress lint hooks lowest sanitize races fuzz bench accuracy wheel clean

build:
	@scripts/install-packages build
	cmake --preset release
	cmake --build build -j $(JOBS) --target poolwise_cli

demo: build
	@HISTORY='$(HISTORY)' TODAY='$(TODAY)' TARGET='$(TARGET)' BY='$(BY)' examples/demo.sh

$(VENV)/installed-%: pyproject.toml
	@scripts/install-packages python
	test -x $(VENV)/bin/python || python3 -m venv $(VENV)
	$(VENV)/bin/pip install -q --upgrade 'pip>=25.1'
	$(VENV)/bin/pip install -q --group $*
	touch $@

# The environment imports the package from this checkout, and its extension is built with the rest.
extension: $(VENV)/installed-test
	@scripts/install-packages build test
	cmake --preset release -DPOOLWISE_TESTS=ON -DPOOLWISE_PYTHON=ON -DPython_EXECUTABLE=$(VENV)/bin/python
	cmake --build build -j $(JOBS) --target _core poolwise_cli
	echo $(CURDIR)/python > "$$($(VENV)/bin/python -c 'import site; print(site.getsitepackages()[0])')/poolwise.pth"
	ln -sf $(CURDIR)/build/bin/poolwise $(VENV)/bin/poolwise

python: extension $(VENV)/installed-bench

test: extension
	cmake --build build -j $(JOBS)
	ctest --test-dir build -j $(JOBS) --output-on-failure
	POOLWISE_DATA=$(DATA) $(VENV)/bin/pytest -q -n $(JOBS)

# The tests that kill processes, at full length.
stress: extension
	POOLWISE_STRESS_SECONDS=300 POOLWISE_KILLS=200 $(VENV)/bin/pytest -qs -k 'kills or killed'

lint: extension
	@scripts/install-packages check
	scripts/check-layers
	git ls-files '*.h' '*.cc' | xargs clang-format-22 --dry-run --Werror
	$(VENV)/bin/ruff format --check . && $(VENV)/bin/ruff check . && $(VENV)/bin/mypy
	scripts/tidy

hooks: $(VENV)/installed-test
	@scripts/install-packages check
	$(VENV)/bin/pre-commit install

lowest:
	@scripts/install-packages build python
	scripts/build-with-lowest

sanitize:
	@scripts/install-packages build test check
	cmake --preset sanitize
	cmake --build build/sanitize -j $(JOBS) --target poolwise_tests
	ctest --test-dir build/sanitize -j $(JOBS) -LE targets --output-on-failure

races:
	@scripts/install-packages build test check
	cmake --preset races
	cmake --build build/races -j $(JOBS) --target poolwise_tests
	ctest --test-dir build/races -R Sharing --repeat until-fail:5 --output-on-failure

SECONDS ?= 600
fuzz: build
	@scripts/install-packages check
	cmake --preset fuzz
	cmake --build build/fuzz -j $(JOBS) --target fuzzers
	tests/fuzz/run $(SECONDS)

build/peers:
	python3 -m venv $@ && $@/bin/pip install -q learnware fast-pytorch-kmeans alibi-detect 'pyarrow<18' 'datasets<4'
	$@/bin/pip uninstall -qy kernels

build/autogluon:
	python3 -m venv $@ && $@/bin/pip install -q 'autogluon.tabular[lightgbm,catboost,xgboost,fastai]' 'plum-dispatch<2.6'

build/monitors:
	python3 -m venv $@ && $@/bin/pip install -q nannyml statsmodels evidently 'pandas<3'

build/released: | $(VENV)/installed-test
	$(VENV)/bin/pip install -q --no-deps --target $@ git+file://$(CURDIR)@b7cc663

RUN = $(VENV)/bin/python bench/$(1).py $(DATA) $(2)
bench: python build/peers build/released
	@scripts/install-packages bench
	cmake --build build -j $(JOBS) --target fma_peak native
	$(call RUN,sweep)
	$(call RUN,ranking)
	$(call RUN,released,speed growth)
	$(call RUN,search,top_five learnware huge_pool long_batch)
	$(call RUN,mmd,growth transform permutation_speed)
	$(call RUN,methods,svm_speed paper_speed)
	$(call RUN,automatic,speed)
	$(call RUN,boosting)
	$(call RUN,mixed,text_speed scale)
	$(call RUN,streaming,speed routing_speed)
	$(call RUN,explaining)
	$(call RUN,regression,speed)
	$(call RUN,reading)
	$(call RUN,interfaces)

accuracy: python build/peers build/autogluon build/monitors build/released
	@scripts/install-packages bench
	$(call RUN,table2)
	$(call RUN,blending)
	$(call RUN,adapting)
	$(call RUN,trust)
	$(call RUN,rare_classes)
	$(call RUN,regression,accuracy intervals pools)
	$(call RUN,released,known_domains all_rows)
	$(call RUN,search,learnware_domains)
	$(call RUN,mmd,level)
	$(call RUN,methods,agreement comparison)
	$(call RUN,automatic,twenty others full_size flaml large)
	$(call RUN,mixed,accuracy chance)
	$(call RUN,streaming,routing learning)

wheel: $(VENV)/installed-wheel
	@scripts/install-packages build
	rm -rf build/wheel && $(VENV)/bin/pip wheel --no-deps -w build/wheel .
	PATH=$(VENV)/bin:$$PATH auditwheel repair -w dist build/wheel/*.whl

clean:
	rm -rf build dist python/poolwise/*.so

# The extension's type stub is generated. Renew it after changing the binding.
stub: extension
	$(VENV)/bin/python -m nanobind.stubgen -q -m poolwise._core -o python/poolwise/_core.pyi
	$(VENV)/bin/ruff check -q --fix-only python/poolwise/_core.pyi
	$(VENV)/bin/ruff format -q python/poolwise/_core.pyi
