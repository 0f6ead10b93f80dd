# SPDX-License-Identifier: GPL-2.0
#
# Times each request from submission to completion. No line moves.

# The first blank line after the last #include.
/^#include "nvme.h"/,/^$/s/^$/#include <kspan.h>/

# The block layer zeroes its requests once, which is all that a timer needs.
/^struct nvme_iod {$/,/^};$/s/^};$/struct kspan_timer timer; };/

# The admin queue has no disk.
/^static .* nvme_prep_rq(/,/^}/s/start_request(req);$/& KSPAN_START(\&iod->timer, "request"); kspan_tag_text(\&iod->timer, "dev", req->q->disk ? req->q->disk->disk_name : "admin"); kspan_tag_symbol(\&iod->timer, "op", req_op(req), { REQ_OP_READ, "read" }, { REQ_OP_WRITE, "write" }, { REQ_OP_FLUSH, "flush" }, { REQ_OP_DISCARD, "discard" }); kspan_set_bytes(\&iod->timer, blk_rq_bytes(req));/

# A request that times out comes through here too, and never through nvme_handle_cqe().
/^static .* nvme_pci_unmap_rq(/,/^}/s/^{$/{ kspan_stop(\&((struct nvme_iod *)blk_mq_rq_to_pdu(req))->timer);/
