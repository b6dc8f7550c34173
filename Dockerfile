FROM python:3.12-slim

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && rm -r /source \
    && useradd --system --create-home --uid 10001 sigstudy \
    && install --directory --owner sigstudy --mode 700 /data /cache

USER sigstudy
WORKDIR /home/sigstudy
ENV SIGSTUDY_DATA_DIR=/data NUMBA_CACHE_DIR=/cache PYTHONUNBUFFERED=1
EXPOSE 8000
CMD ["sigstudy", "serve", "--host", "0.0.0.0"]
